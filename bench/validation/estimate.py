"""Means with standard errors from blocks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

# Student's t at 95%, one-sided, for the 9 degrees of freedom of the shortest runs.
T_QUANTILE = 1.83


@dataclass(frozen=True)
class Estimate:
    """Mean and standard error of a scalar, or of each point of a curve."""

    mean: Array
    error: Array

    @staticmethod
    def from_blocks(blocks: ArrayLike) -> "Estimate":
        values = np.asarray(blocks, dtype=float)
        return Estimate(values.mean(axis=0), values.std(axis=0, ddof=1) / len(values) ** 0.5)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.mean - other.mean, np.hypot(self.error, other.error))

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, self.error * abs(factor))

    def __getitem__(self, point: int | slice) -> "Estimate":
        return Estimate(self.mean[point], self.error[point])

    def get_lower_bound(self) -> float:
        return float(self.mean - T_QUANTILE * self.error)

    def get_upper_bound(self) -> float:
        return float(self.mean + T_QUANTILE * self.error)

    def get_max_magnitude(self) -> Array:
        """Returns the upper confidence bound of the absolute value."""
        return np.abs(self.mean) + T_QUANTILE * self.error

    def __str__(self) -> str:
        if not self.error:
            return f"{self.mean:.3g}"
        decimals = max(0, 1 - int(np.floor(np.log10(self.error))))
        return f"{self.mean:.{decimals}f} ± {self.error:.{decimals}f}".replace(
            "-", "\N{MINUS SIGN}"
        )
