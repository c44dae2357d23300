/// Random sites and jobs. The seed alone decides them.
#pragma once

#include <initializer_list>
#include <random>
#include <string>

namespace berth {

class Workload {
public:
    explicit Workload(unsigned seed) : random_{seed} {}

    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
    bool one_in(int times) { return between(1, times) == 1; }
    std::string one_of(std::initializer_list<const char*> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    /// Nodes n1 to n6, of uneven sizes, in the overlapping partitions "all", "low" and "high".
    std::string site();
    /// sbatch's options for what a job holds.
    std::string resources();

private:
    std::mt19937 random_;
};

}  // namespace berth
