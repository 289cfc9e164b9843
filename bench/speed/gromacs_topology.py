"""Converts a LAMMPS data file with CHARMM styles and `real` units into a GROMACS topology."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

KJ_PER_KCAL, NM_PER_ANGSTROM = 4.184, 0.1
# GROMACS's harmonic terms have a factor of 1/2, which LAMMPS includes in K.
ANGLE_STIFFNESS_UNIT = 2 * KJ_PER_KCAL
BOND_STIFFNESS_UNIT = ANGLE_STIFFNESS_UNIT / NM_PER_ANGSTROM**2

Row = tuple[object, ...]


def _read_sections(path: Path) -> dict[str, dict[int, list[float]]]:
    """Returns each section's rows, keyed by their first column."""
    _, *parts = re.split(r"\n([A-Z][A-Za-z ]+)\n\n", path.read_text())
    return {
        title: {
            int(words[0]): [float(word) for word in words[1:]]
            for words in map(str.split, text.strip().splitlines())
        }
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    }


def _format_section(title: str, rows: Iterable[Row]) -> str:
    return f"[ {title} ]\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


class CharmmTopology:
    """For `special_bonds charmm`, arithmetic mixing, and `fix shake` with `m 1.0` and
    `a water_angle_type`. All atoms but the water form one molecule, which precedes the water."""

    def __init__(self, path: Path, water_angle_type: int) -> None:
        self._sections = _read_sections(path)
        self._water_angle_type = water_angle_type
        self._waters = [
            (oxygen, first, second)
            for angle_type, (first, oxygen, second) in self._get_terms("Angles")
            if angle_type == water_angle_type
        ]
        water_ids = [atom_id for water in self._waters for atom_id in water]
        solute_ids = sorted(self._sections["Atoms"].keys() - set(water_ids))
        self._solute_indices = {atom_id: index for index, atom_id in enumerate(solute_ids, 1)}
        self._constrained_types = {
            bond_type
            for bond_type, atom_ids in self._get_terms("Bonds")
            if any(abs(self._get_mass(atom_id) - 1) <= 0.1 for atom_id in atom_ids)
        }
        # The LAMMPS ID and the name of each GROMACS atom.
        self.atom_ids = solute_ids + water_ids
        self.atom_names = [self._get_name(atom_id) for atom_id in self.atom_ids]

    def _get_terms(self, title: str) -> Iterator[tuple[int, list[int]]]:
        for term_type, *atom_ids in self._sections[title].values():
            yield int(term_type), [int(atom_id) for atom_id in atom_ids]

    def _get_solute_terms(self, kind: str) -> Iterator[tuple[int, list[int], list[float]]]:
        """Yields each term's type, GROMACS atom indices and LAMMPS coefficients."""
        for term_type, atom_ids in self._get_terms(f"{kind}s"):
            if atom_ids[0] in self._solute_indices:
                indices = [self._solute_indices[atom_id] for atom_id in atom_ids]
                yield term_type, indices, self._sections[f"{kind} Coeffs"][term_type]

    def _get_type(self, atom_id: int) -> int:
        return int(self._sections["Atoms"][atom_id][1])

    def _get_name(self, atom_id: int) -> str:
        return f"T{self._get_type(atom_id)}"

    def _get_mass(self, atom_id: int) -> float:
        return self._sections["Masses"][self._get_type(atom_id)][0]

    def _format_molecule(self, name: str, atom_ids: Iterable[int]) -> str:
        atoms = self._sections["Atoms"]
        rows = (
            (index, self._get_name(i), 1, name, self._get_name(i), index, atoms[i][2])
            for index, i in enumerate(atom_ids, 1)
        )
        return _format_section("moleculetype", [(name, 3)]) + _format_section("atoms", rows)

    def _make_pairs_14(self) -> Iterator[Row]:
        """LAMMPS distributes each 1-4 pair over the weights of its dihedrals."""
        weights: dict[tuple[int, ...], float] = defaultdict(float)
        for _, indices, coefficients in self._get_solute_terms("Dihedral"):
            weights[tuple(sorted(indices[::3]))] += coefficients[3]
        for pair, weight in weights.items():
            atom_ids = [self.atom_ids[index - 1] for index in pair]
            if weight not in (0, 1):
                raise SystemExit(f"Atoms {atom_ids} have a 1-4 weight of {weight}, expected 0 or 1")
            if weight:
                a, b = (self._sections["Pair Coeffs"][self._get_type(i)] for i in atom_ids)
                sigma, epsilon = (a[3] + b[3]) / 2, math.sqrt(a[2] * b[2])
                yield *pair, 1, sigma * NM_PER_ANGSTROM, epsilon * KJ_PER_KCAL

    def _format_solute(self) -> str:
        bonds, constraints = [], []
        for bond_type, indices, (k, length) in self._get_solute_terms("Bond"):
            row = (*indices, 1, length * NM_PER_ANGSTROM)
            if bond_type in self._constrained_types:
                constraints.append(row)
            else:
                bonds.append((*row, k * BOND_STIFFNESS_UNIT))
        angles = (
            (
                *indices,
                5,
                angle,
                k * ANGLE_STIFFNESS_UNIT,
                length_13 * NM_PER_ANGSTROM,
                k_13 * BOND_STIFFNESS_UNIT,
            )
            for _, indices, (k, angle, k_13, length_13) in self._get_solute_terms("Angle")
        )
        dihedrals = (
            (*indices, 9, phase, k * KJ_PER_KCAL, int(multiplicity))
            for _, indices, (k, multiplicity, phase, _) in self._get_solute_terms("Dihedral")
        )
        impropers = (
            (*indices, 2, angle, k * ANGLE_STIFFNESS_UNIT)
            for _, indices, (k, angle) in self._get_solute_terms("Improper")
        )
        return (
            self._format_molecule("MOL", self._solute_indices)
            + _format_section("bonds", bonds)
            + _format_section("constraints", constraints)
            + _format_section("pairs", self._make_pairs_14())
            + _format_section("angles", angles)
            + _format_section("dihedrals", dihedrals)
            + _format_section("dihedrals", impropers)
        )

    def _format_water(self) -> str:
        water = self._waters[0]
        bond_type = next(key for key, atom_ids in self._get_terms("Bonds") if water[0] in atom_ids)
        length = self._sections["Bond Coeffs"][bond_type][1] * NM_PER_ANGSTROM
        angle = math.radians(self._sections["Angle Coeffs"][self._water_angle_type][1])
        return (
            self._format_molecule("SOL", water)
            + _format_section("settles", [(1, 1, length, 2 * length * math.sin(angle / 2))])
            + _format_section("exclusions", [(1, 2, 3), (2, 1, 3), (3, 1, 2)])
        )

    def format_topology(self) -> str:
        masses = self._sections["Masses"]
        atom_types = (
            (f"T{key}", masses[key][0], 0, "A", sigma * NM_PER_ANGSTROM, epsilon * KJ_PER_KCAL)
            for key, (epsilon, sigma, *_) in self._sections["Pair Coeffs"].items()
        )
        return (
            _format_section("defaults", [(1, 2)])
            + _format_section("atomtypes", atom_types)
            + self._format_solute()
            + self._format_water()
            + _format_section("system", [("converted",)])
            + _format_section("molecules", [("MOL", 1), ("SOL", len(self._waters))])
        )

    def format_zeroing_commands(self) -> str:
        """Returns LAMMPS commands that zero the constrained terms, which GROMACS omits."""
        coefficients = self._sections["Bond Coeffs"]
        angle = self._sections["Angle Coeffs"][self._water_angle_type][1]
        return f"angle_coeff {self._water_angle_type} 0 {angle} 0 0\n" + "".join(
            f"bond_coeff {key} 0 {coefficients[key][1]}\n" for key in self._constrained_types
        )
