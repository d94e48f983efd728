"""What can be told from URLs alone: their normal form, their patterns and their identifying parts."""
