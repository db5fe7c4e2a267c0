"""The alignment memory of Khaing and Soe: aligned pairs, kept for reuse."""
