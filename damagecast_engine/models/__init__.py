"""What a damage model holds, and how it predicts."""
