"""Builds ring-free molecules of tetrahedral atoms, as LAMMPS molecule files."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

BOND_DIRECTIONS = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))


@dataclass(frozen=True)
class Bond:
    type: int
    length: float  # Å


@dataclass(frozen=True)
class Atom:
    """A tree node with at most four bonds. The backbone continues through the first branch."""

    type: int
    charge: float
    branches: Sequence[tuple[Bond, "Atom"]] = ()


@dataclass
class _PositionedAtom:
    atom: Atom
    position: tuple[float, ...]
    neighbors: dict[int, int] = field(default_factory=dict)  # bond type by neighbor index


def _add_subtree(
    atoms: list[_PositionedAtom], atom: Atom, position: tuple[float, ...], path: tuple[int, ...]
) -> int:
    """Bonds follow the diamond lattice. `path` holds the direction indices from the root. Reusing
    the second-to-last direction makes a chain all-trans."""
    index = len(atoms)
    atoms.append(_PositionedAtom(atom, position))
    free_directions = sorted(
        set(range(4)) - set(path[-1:]), key=lambda direction: direction not in path[-2:-1]
    )
    for direction, (bond, branch) in zip(free_directions, atom.branches, strict=False):
        step = (-1) ** len(path) * bond.length / 3**0.5
        end = tuple(x + step * d for x, d in zip(position, BOND_DIRECTIONS[direction], strict=True))
        other = _add_subtree(atoms, branch, end, (*path, direction))
        atoms[index].neighbors[other] = atoms[other].neighbors[index] = bond.type
    return index


def _format_section(title: str, rows: Sequence[Sequence[object]]) -> str:
    lines = (" ".join(map(str, (number, *row))) for number, row in enumerate(rows, 1))
    return f"\n{title}\n\n" + "\n".join(lines) + "\n" if rows else ""


def format_molecule_file(root: Atom, impropers: bool = False) -> str:
    """Includes every angle and dihedral, and class2 impropers if `impropers`, all of type 1."""
    atoms: list[_PositionedAtom] = []
    _add_subtree(atoms, root, (0, 0, 0), ())
    bonded = {i + 1: {j + 1: t for j, t in p.neighbors.items()} for i, p in enumerate(atoms)}
    bonds = [(bond_type, i, j) for i in bonded for j, bond_type in bonded[i].items() if i < j]
    terms: dict[str, Sequence[Sequence[int]]] = {
        "Bonds": bonds,
        "Angles": [(1, i, j, k) for j in bonded for i, k in itertools.combinations(bonded[j], 2)],
        "Dihedrals": [
            (1, i, j, k, last)
            for _, j, k in bonds
            for i, last in itertools.product(bonded[j], bonded[k])
            if i != k and last != j
        ],
        "Impropers": [
            (1, i, j, k, last)
            for j in (bonded if impropers else ())
            for i, k, last in itertools.combinations(bonded[j], 3)
        ],
    }
    return (
        f"A generated molecule\n\n{len(atoms)} atoms\n"
        + "".join(f"{len(rows)} {title.lower()}\n" for title, rows in terms.items() if rows)
        + _format_section("Coords", [p.position for p in atoms])
        + _format_section("Types", [(p.atom.type,) for p in atoms])
        + _format_section("Charges", [(round(p.atom.charge, 6),) for p in atoms])
        + "".join(_format_section(title, rows) for title, rows in terms.items())
    )
