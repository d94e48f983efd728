"""Products' cards in listings: finding them, reading them, and learning how a shop's are read."""
