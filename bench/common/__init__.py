"""Shared benchmark utilities: running LAMMPS, systems, force errors, tables and plots."""
