// Assigns a value to a variable, and restores the previous one at the end of the scope.
#pragma once

#include <utility>

namespace rbe {

template <class Value>
class ScopedValue {
public:
    ScopedValue(Value &variable, Value value)
        : variable(variable), previous(std::exchange(variable, value)) {}
    ScopedValue(const ScopedValue &) = delete;
    ScopedValue &operator=(const ScopedValue &) = delete;
    ~ScopedValue() { variable = previous; }

private:
    Value &variable;
    Value previous;
};

} // namespace rbe
