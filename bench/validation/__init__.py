"""The studies of bench/validate.py."""
