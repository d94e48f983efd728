"""Training the element classifier. See docs/element-classifier.md."""
