"""What people look at: explanations of a page, differences between rules, and the health of every site."""
