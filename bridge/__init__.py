"""Between QGIS and the engine: its environment, its process, and layers as files."""
