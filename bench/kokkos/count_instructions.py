"""Prints the instruction counts of the pair kernels' inner loops, from `cuobjdump -sass | c++filt`.

Usage: count_instructions.py < LISTING
"""

import re
import sys

CLUSTER_SIZE = 8
KERNEL = re.compile(r"ListForces<float, (\d+), (\d+),")
INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+([^;]+);")
BRANCH = re.compile(r"\bBRA\b.*0x([0-9a-f]+)")


def find_pair_loops(listing: str) -> list[int]:
    """Returns the length of each innermost loop that takes one site against a whole cluster."""
    instructions = [(int(address, 16), text) for address, text in INSTRUCTION.findall(listing)]
    lengths: list[int] = []
    previous_end = -1
    for end, text in instructions:
        branch = BRANCH.search(text)
        if not branch or not previous_end < (start := int(branch[1], 16)) < end:
            continue
        body = [text for address, text in instructions if start <= address <= end]
        if sum("MUFU.RSQ" in text for text in body) >= CLUSTER_SIZE:
            lengths.append(len(body))
            previous_end = end
    return lengths


def main() -> None:
    rows = []
    for function in sys.stdin.read().split("Function : ")[1:]:
        if kernel := KERNEL.search(function.partition("\n")[0]):
            rows.append((int(kernel[1]), int(kernel[2]), find_pair_loops(function)))
    if not rows or not all(lengths for _, _, lengths in rows):
        sys.exit("error: the listing lacks an unrolled pair kernel, or the inner loop of one")
    print("Instructions per pair in the inner loops (degree 0 has no Coulomb term)")
    print(f"{'rbe_potential':>13} {'Degree':>7} {'General':>8} {'Coulomb only':>13}")
    for potential, degree, lengths in sorted({(p, d, tuple(n)) for p, d, n in rows}):
        counts = [f"{length / CLUSTER_SIZE:.1f}" for length in lengths] + [""]
        print(f"{potential:13} {degree:7} {counts[0]:>8} {counts[1]:>13}")


if __name__ == "__main__":
    main()
