"""What is to be predicted, and how predictions of it are scored."""
