"""The parts of each page. The files in pages/ put them in order."""
