"""From predictions to totals, losses and corrections."""
