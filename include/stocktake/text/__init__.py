"""Reading single values, such as prices, codes and quantities, from text."""
