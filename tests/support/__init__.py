"""What the end-to-end tests share: factories, a place to run haul, and independent readers."""
