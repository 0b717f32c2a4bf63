// A formatted string for the loaders, which cannot use std::string.

#pragma once

#include <cstdarg>
#include <cstdio>

namespace aleph::internal {

class Text {
 public:
  Text() { chars_[0] = '\0'; }

  // What does not fit is cut off.
  [[gnu::format(printf, 1, 2)]] static Text Of(const char* format, ...) {
    Text text;
    va_list arguments;
    va_start(arguments, format);
    (void)std::vsnprintf(text.chars_, sizeof(text.chars_), format, arguments);
    va_end(arguments);
    return text;
  }

  const char* c_str() const { return chars_; }
  bool empty() const { return chars_[0] == '\0'; }

 private:
  // Small, because a host's threads may have little stack.
  char chars_[1024];
};

}  // namespace aleph::internal
