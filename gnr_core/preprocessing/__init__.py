"""From raw values to z-scores: normalisation, reference genes and scaling."""
