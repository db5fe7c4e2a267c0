"""The classic word alignment models, on one table and one EM loop."""
