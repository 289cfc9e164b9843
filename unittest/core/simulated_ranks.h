// Simulates several ranks in one process, each with the atoms of one subdomain. The ranks are
// threads, of which only one runs at a time, so that they can use the same device.
#pragma once

#include "system.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <functional>
#include <mutex>
#include <thread>

class SimulatedRanks {
public:
    using Counts = std::array<int, 3>;
    explicit SimulatedRanks(Counts counts) : counts(counts), send_buffers(get_rank_count()) {}

    int get_rank_count() const { return counts[0] * counts[1] * counts[2]; }

    // Calls body(ranks) on each rank.
    void run(const std::function<void(const rbe_ranks &)> &body) {
        std::vector<std::thread> threads;
        threads.reserve(get_rank_count());
        for (int rank = 0; rank < get_rank_count(); rank++)
            threads.emplace_back([&, rank] {
                RankContext caller = {this, rank, std::unique_lock(run_mutex)};
                body(make_rbe_ranks(caller));
            });
        for (std::thread &thread : threads) thread.join();
    }

    // The rank whose subdomain contains the atom, which may lie outside the box.
    int get_owner_rank(const System &system, int atom) const {
        std::array<double, 3> r{};
        for (int i = 0; i < 3; i++) r[i] = system.positions[3 * atom + i] - system.cell.origin[i];
        int rank = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const double s = r[axis] / system.cell.edge[axis][axis];
            for (int i = 0; i < axis; i++) r[i] -= s * system.cell.edge[axis][i];
            rank = rank * counts[axis] +
                   std::min(counts[axis] - 1, static_cast<int>((s - std::floor(s)) * counts[axis]));
        }
        return rank;
    }

    // Replaceable, for buffers in device memory.
    std::function<void(void *, const void *, size_t)> copy_bytes =
        [](void *destination, const void *source, size_t bytes) {
            if (bytes) std::memcpy(destination, source, bytes);
        };
    bool accepts_device_memory = false;
    size_t bytes_from_rank_0 = 0; // passed to reductions and all-to-all exchanges

private:
    struct RankContext {
        SimulatedRanks *communicator;
        int rank;
        std::unique_lock<std::mutex> lock;
    };

    int get_grid_index(int rank, int axis) const {
        for (int i = 0; i < axis; i++) rank /= counts[i];
        return rank % counts[axis];
    }

    // The ranks whose grid indices differ from those of `rank` only along the axes in axis_mask,
    // ordered by grid index.
    std::vector<int> get_group_ranks(int rank, unsigned axis_mask) const {
        std::vector<int> group;
        for (int peer = 0; peer < get_rank_count(); peer++) {
            bool is_in_group = true;
            for (int axis = 0; axis < 3; axis++)
                is_in_group &= (axis_mask >> axis & 1) ||
                               get_grid_index(peer, axis) == get_grid_index(rank, axis);
            if (is_in_group) group.push_back(peer);
        }
        return group;
    }

    void wait_at_barrier(RankContext &caller) {
        const int64_t target_count = (arrival_count++ / get_rank_count() + 1) * get_rank_count();
        barrier_condition.notify_all();
        barrier_condition.wait(caller.lock, [&] { return arrival_count >= target_count; });
    }

    template <class Value>
    void reduce(RankContext &caller, unsigned axis_mask, bool use_max, Value *values, int count) {
        send_buffers[caller.rank] = {values, &count, nullptr};
        if (caller.rank == 0) bytes_from_rank_0 += count * sizeof(Value);
        wait_at_barrier(caller);
        std::vector<Value> total(count, use_max ? -INFINITY : 0), contribution(count);
        for (const int peer : get_group_ranks(caller.rank, axis_mask)) {
            EXPECT_EQ(*send_buffers[peer].counts, count);
            copy_bytes(contribution.data(), send_buffers[peer].words, count * sizeof(Value));
            for (int i = 0; i < count; i++)
                total[i] =
                    use_max ? std::max(total[i], contribution[i]) : total[i] + contribution[i];
        }
        wait_at_barrier(caller);
        copy_bytes(values, total.data(), count * sizeof(Value));
    }

    void all_to_all(RankContext &caller, int axis, rbe_parcels send, rbe_parcels receive) {
        send_buffers[caller.rank] = send;
        wait_at_barrier(caller);
        const int local_index = get_grid_index(caller.rank, axis);
        for (const int peer : get_group_ranks(caller.rank, 1U << axis)) {
            const rbe_parcels &source = send_buffers[peer];
            const int peer_index = get_grid_index(peer, axis);
            EXPECT_EQ(source.counts[local_index], receive.counts[peer_index]);
            copy_bytes(static_cast<float *>(receive.words) + receive.offsets[peer_index],
                       static_cast<float *>(source.words) + source.offsets[local_index],
                       sizeof(float) * source.counts[local_index]);
            if (caller.rank == 0) bytes_from_rank_0 += sizeof(float) * send.counts[peer_index];
        }
        wait_at_barrier(caller);
    }

    void broadcast(RankContext &caller, void *bytes, int count) {
        send_buffers[caller.rank] = {bytes, nullptr, nullptr};
        wait_at_barrier(caller);
        if (caller.rank > 0) std::memcpy(bytes, send_buffers[0].words, count);
        wait_at_barrier(caller);
    }

    static RankContext &get_rank_context(void *context) {
        return *static_cast<RankContext *>(context);
    }

    rbe_ranks make_rbe_ranks(RankContext &caller) const {
        const auto sum = [](void *context, auto *values, int count) {
            get_rank_context(context).communicator->reduce(get_rank_context(context), 7, false,
                                                           values, count);
        };
        rbe_ranks ranks = {caller.rank,
                           sum,
                           [](void *context, void *bytes, int count) {
                               get_rank_context(context).communicator->broadcast(
                                   get_rank_context(context), bytes, count);
                           },
                           &caller,
                           sum,
                           {},
                           accepts_device_memory};
        for (int axis = 0; axis < 3; axis++) {
            ranks.bricks.count[axis] = counts[axis];
            ranks.bricks.place[axis] = get_grid_index(caller.rank, axis);
        }
        ranks.bricks.reduce = [](void *context, unsigned axis_mask, rbe_reduction operation,
                                 void *values, int count) {
            if (operation == RBE_ADD_FLOATS)
                get_rank_context(context).communicator->reduce(get_rank_context(context), axis_mask,
                                                               false, static_cast<float *>(values),
                                                               count);
            else
                get_rank_context(context).communicator->reduce(
                    get_rank_context(context), axis_mask, operation == RBE_MAX_OF_DOUBLES,
                    static_cast<double *>(values), count);
        };
        ranks.bricks.all_to_all = [](void *context, int axis, rbe_parcels send,
                                     rbe_parcels receive) {
            get_rank_context(context).communicator->all_to_all(get_rank_context(context), axis,
                                                               send, receive);
        };
        return ranks;
    }

    Counts counts;
    std::vector<rbe_parcels> send_buffers;
    std::mutex run_mutex;
    std::condition_variable barrier_condition;
    int64_t arrival_count = 0;
};

inline System select_atoms(const System &system, const std::vector<int> &atoms) {
    System selection{system.cell, {}, {}};
    for (const int atom : atoms) {
        selection.charges.push_back(system.charges[atom]);
        for (int i = 0; i < 3; i++) selection.positions.push_back(system.positions[3 * atom + i]);
    }
    return selection;
}

// A setup step on the first system, and a dynamics step on each later one.
struct History {
    std::vector<System> systems;
    std::vector<int64_t> step_indices;
    std::function<Result(Solver &, const System &, rbe_purpose, int64_t)> run_step =
        [](Solver &solver, const System &system, rbe_purpose purpose, int64_t index) {
            return solver.run_step(system, purpose, index);
        };

    std::vector<Result> run_on_one_rank(const rbe_options &options,
                                        rbe_info *info = nullptr) const {
        Solver solver(options, systems[0]);
        std::vector<Result> results;
        results.reserve(systems.size());
        for (size_t i = 0; i < systems.size(); i++)
            results.push_back(
                run_step(solver, systems[i], i ? RBE_DYNAMICS : RBE_SETUP, step_indices[i]));
        if (info) *info = solver.get_info();
        return results;
    }

    // Each atom stays on the rank that owns it in the first system. `info` receives that of rank 0.
    std::vector<Result> run_on_ranks(SimulatedRanks &simulated_ranks, const rbe_options &options,
                                     rbe_info *info) const {
        std::vector<Result> results(systems.size());
        for (Result &result : results) systems[0].get_atoms(result);
        simulated_ranks.run([&](const rbe_ranks &ranks) {
            std::vector<int> local_atoms;
            for (int atom = 0; atom < systems[0].get_atom_count(); atom++)
                if (simulated_ranks.get_owner_rank(systems[0], atom) == ranks.rank)
                    local_atoms.push_back(atom);
            History local_history = *this;
            for (System &system : local_history.systems) system = select_atoms(system, local_atoms);
            rbe_options rank_options = options;
            rank_options.ranks = ranks;
            const std::vector<Result> local_results =
                local_history.run_on_one_rank(rank_options, ranks.rank ? nullptr : info);
            for (size_t i = 0; i < local_results.size(); i++)
                merge_results(local_results[i], local_atoms, results[i]);
        });
        return results;
    }

private:
    static void merge_results(const Result &local_result, const std::vector<int> &local_atoms,
                              Result &global_result) {
        global_result.totals = local_result.totals;
        for (size_t i = 0; i < local_atoms.size(); i++) {
            std::copy_n(&local_result.forces[3 * i], 3,
                        &global_result.forces[3 * size_t(local_atoms[i])]);
            std::copy_n(&local_result.virials[6 * i], 6,
                        &global_result.virials[6 * size_t(local_atoms[i])]);
            global_result.energies[local_atoms[i]] = local_result.energies[i];
        }
    }
};

// Small random displacements that span a replanning step, then a large one that moves the atoms
// well outside their subdomains.
inline History make_history(const System &system) {
    History history = {{system}, {0, 1, 2, 700, 701, 702}};
    std::mt19937 generator(3);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (const double max_displacement : {0.05, 0.05, 0.05, 4.0, 0.05}) {
        history.systems.push_back(history.systems.back());
        for (double &position : history.systems.back().positions)
            position += max_displacement * uniform(generator);
    }
    return history;
}

inline void expect_equal_histories(const std::vector<Result> &actual,
                                   const std::vector<Result> &expected, bool single_precision) {
    for (size_t i = 0; i < expected.size(); i++) {
        SCOPED_TRACE("step " + std::to_string(i));
        expect_close(
            actual.at(i), expected[i],
            (single_precision && i ? 2e-5 : 1e-11) * (compute_rms(expected[i].forces) + 0.01), 0.3);
    }
}
