"""The locked model: transform, genes, score and decision rule."""
