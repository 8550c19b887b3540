"""DamageCast's computing half: an ordinary library that never imports QGIS."""
