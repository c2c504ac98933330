// REG_OP, an operator's prototype for graphs. Host code may include one, and OpDef says the same, so it is dropped.
#pragma once

namespace ascinterp {
struct Prototype {
    Prototype Next() const { return {}; }
};
}

#define REG_OP(type) static const ascinterp::Prototype ASC_JOIN(ascPrototype, __COUNTER__) = ascinterp::Prototype()
#define INPUT(...) Next()
#define OPTIONAL_INPUT(...) Next()
#define DYNAMIC_INPUT(...) Next()
#define OUTPUT(...) Next()
#define DYNAMIC_OUTPUT(...) Next()
#define ATTR(...) Next()
#define REQUIRED_ATTR(...) Next()
#define DATATYPE(...) Next()
#define GRAPH(...) Next()
#define DYNAMIC_GRAPH(...) Next()
#define OP_END_FACTORY_REG(type) Next();
