"""The data set, the names of its genes and classes, and the rows that may be learnt from."""
