"""Documents as the arrays that the sentence aligners read."""
