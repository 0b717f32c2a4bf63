// Copies lines from standard input to standard output, and leaves out those it
// has seen. About one new line in a million, at most, is left out by mistake.

#include <aleph/filter.h>

#include <iostream>
#include <string>

int main() {
  std::ios::sync_with_stdio(false);
  aleph::Filter seen(1e-6);
  for (std::string line; std::getline(std::cin, line);) {
    if (!line.empty() && line.back() == '\r') line.pop_back();
    if (seen.InsertIfAbsent(line)) std::cout << line << '\n';
  }
  if (!std::cin.bad() && std::cout.flush()) return 0;
  std::cerr << "dedup: cannot " << (std::cin.bad() ? "read" : "write") << '\n';
  return 1;
}
