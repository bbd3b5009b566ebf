// What the fuzzer calls, and what the tests call again with each input that it kept in corpus/.
// A target reports a fault through GoogleTest.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tickset::test {

void FuzzDebezium(std::string_view input);
void FuzzQuery(std::string_view input);
void FuzzRoaring(std::string_view input);
void FuzzRowSet(std::string_view input);
void FuzzState(std::string_view input);
void FuzzTicks(std::string_view input);

inline std::map<std::string, void (*)(std::string_view)> FuzzTargets() {
  return {{"debezium", FuzzDebezium}, {"query", FuzzQuery}, {"roaring", FuzzRoaring},
          {"row_set", FuzzRowSet},    {"state", FuzzState}, {"ticks", FuzzTicks}};
}

}  // namespace tickset::test
