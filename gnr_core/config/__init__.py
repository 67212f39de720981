"""The catalogue of methods, and the settings of an analysis or a comparison."""
