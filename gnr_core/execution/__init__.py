"""Where tasks run: on the cores of this machine, in the background, or on Dask."""
