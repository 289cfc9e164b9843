"""A model of the time that each solver spends on communication. Nothing here is measured."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.int64]  # [rank, low or high, axis], in grid points

LATENCY = 2e-6  # s, once in each exchange
OVERHEAD = 0.5e-6  # s, for each message
RANK_RATE = 4e9  # bytes/s that one rank can send
REDUCTION_RATE = 10e9  # bytes/s that one rank can sum
GHOST_POINTS = 3  # on each side of pppm's local grid


@dataclass(frozen=True)
class Network:
    name: str
    ranks_per_node: int
    node_rate: float  # bytes/s, shared by a node's ranks

    def predict_exchange(
        self, message_count: float, intra_node: float, inter_node: float, load: float = 1
    ) -> float:
        """All ranks send concurrently. The busiest sends `intra_node` and `inter_node` bytes, and
        the average rank `load` times as much."""
        sending = max(
            (intra_node + inter_node) / RANK_RATE,
            load * inter_node * self.ranks_per_node / self.node_rate,
        )
        return LATENCY + OVERHEAD * message_count + sending if message_count else 0

    def _predict_swap(self, size: float, distance: int) -> float:
        inter_node = size if distance >= self.ranks_per_node else 0
        return self.predict_exchange(1, size - inter_node, inter_node)

    def predict_allreduce(self, size: float, ranks: int, stride: int = 1) -> float:
        """Among every stride-th rank: the faster of recursive doubling and of recursive halving
        followed by doubling."""
        steps = [2**stage for stage in range(int(math.log2(ranks)))]
        doubling_seconds = sum(
            self._predict_swap(size, step * stride) + size / REDUCTION_RATE for step in steps
        )
        parts = [(size / (2 * step), step * stride) for step in steps]
        return min(
            doubling_seconds,
            sum(2 * self._predict_swap(p, distance) + p / REDUCTION_RATE for p, distance in parts),
        )

    def predict_all_to_all(
        self, max_bytes: float, mean_bytes: float, ranks: int, stride: int
    ) -> float:
        """Among every stride-th rank. The sizes include the block that a rank sends to itself."""
        ranks_on_node = min(ranks, max(1, self.ranks_per_node // stride))
        block_bytes = max_bytes / ranks
        return self.predict_exchange(
            ranks - 1,
            block_bytes * (ranks_on_node - 1),
            block_bytes * (ranks - ranks_on_node),
            mean_bytes / max_bytes,
        )


NETWORKS = (
    Network("shared", 128, 25e9),
    Network("dedicated", 1, RANK_RATE),
)


def compute_process_grid(ranks: int) -> tuple[int, int, int]:
    """LAMMPS's decomposition of a cube for a power-of-two `ranks`. The z index varies fastest."""
    log2_ranks = int(math.log2(ranks))
    return (2 ** (log2_ranks // 3), 2 ** ((log2_ranks + 1) // 3), 2 ** ((log2_ranks + 2) // 3))


def _partition_grid(points: int, parts: tuple[int, int, int], order: tuple[int, int, int]) -> Boxes:
    """Partitions a cubic grid among ranks. The index along order[0] varies fastest."""
    rank = np.arange(math.prod(parts))
    boxes = np.zeros((len(rank), 2, 3), dtype=np.int64)
    for axis in order:
        rank, index = np.divmod(rank, parts[axis])
        boxes[:, :, axis] = np.stack([index, index + 1], axis=1) * points // parts[axis]
    return boxes


@dataclass(frozen=True)
class Traffic:
    """The bytes that `sender` sends to each other rank in one exchange."""

    sender: int
    sizes: dict[int, float]

    def predict_seconds(self, network: Network) -> float:
        node = self.sender // network.ranks_per_node
        intra_node = sum(
            size
            for receiver, size in self.sizes.items()
            if receiver // network.ranks_per_node == node
        )
        return network.predict_exchange(
            len(self.sizes), intra_node, sum(self.sizes.values()) - intra_node
        )


def _predict_remap_traffic(sender: int, old: Boxes, new: Boxes, point_bytes: int) -> Traffic:
    low, high = np.maximum(old[sender, 0], new[:, 0]), np.minimum(old[sender, 1], new[:, 1])
    overlap_bytes = np.maximum(high - low, 0).prod(axis=1) * point_bytes
    return Traffic(
        sender,
        {
            int(receiver): overlap_bytes[receiver]
            for receiver in np.flatnonzero(overlap_bytes)
            if receiver != sender
        },
    )


def predict_halo_traffic(
    sender: int, box_length: float, parts: tuple[int, int, int], density: float, depth: float
) -> list[Traffic]:
    """`density` is in bytes per unit volume, in the unit of `box_length`."""
    sides, swaps = [box_length / count for count in parts], []
    for axis in range(3):
        face = math.prod(sides) / sides[axis] * depth * density
        stride = math.prod(parts[axis + 1 :])
        index = sender // stride % parts[axis]
        for step in (1, -1) if parts[axis] > 1 else ():
            receiver = sender + ((index + step) % parts[axis] - index) * stride
            swaps.append(Traffic(sender, {receiver: face}))
        sides[axis] += 2 * depth
    return swaps


def predict_pppm_traffic(points: int, ranks: int, sender: int) -> list[Traffic]:
    """The exchanges of one step with ik differentiation, in LAMMPS's layouts: one forward and three
    backward transforms, and two halo exchanges. `ranks` is a power of two."""
    log2_ranks = int(math.log2(ranks))
    parts = compute_process_grid(ranks)
    small_factor, large_factor = 2 ** (log2_ranks // 2), 2 ** ((log2_ranks + 1) // 2)
    local = _partition_grid(points, parts, (2, 1, 0))
    along_x = _partition_grid(
        points, (1, 1, ranks) if ranks <= points else (1, small_factor, large_factor), (0, 1, 2)
    )
    along_y = _partition_grid(points, (small_factor, 1, large_factor), (0, 1, 2))
    along_z = _partition_grid(points, (small_factor, large_factor, 1), (0, 1, 2))
    inner = [
        _predict_remap_traffic(sender, along_x, along_y, 16),
        _predict_remap_traffic(sender, along_y, along_z, 16),
    ]
    return [
        *predict_halo_traffic(sender, points, parts, 8, GHOST_POINTS),
        _predict_remap_traffic(sender, local, along_x, 8),
        *inner,
        _predict_remap_traffic(sender, along_z, along_x, 16),
        *3 * [*inner, _predict_remap_traffic(sender, along_z, local, 16)],
        *predict_halo_traffic(sender, points, parts, 24, GHOST_POINTS),
    ]


def predict_pppm_seconds(network: Network, points: int, ranks: int) -> float:
    """Averages over up to eight ranks, which favors pppm compared with the maximum."""
    senders = {(ranks * eighth // 8 + eighth) % ranks for eighth in range(8)}
    steps = (predict_pppm_traffic(points, ranks, sender) for sender in senders)
    return sum(exchange.predict_seconds(network) for step in steps for exchange in step) / len(
        senders
    )
