"""From training samples to a panel: filters, fitness, optimisers and the discovery."""
