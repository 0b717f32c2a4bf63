#include "plugin/listener/listener.h"

namespace aleph::internal {
namespace {

class AlephListener final : public rocks::EventListener {
 public:
  const char* Name() const override { return kListenerId; }
};

}  // namespace

std::unique_ptr<rocks::EventListener> MakeListener() {
  return std::make_unique<AlephListener>();
}

}  // namespace aleph::internal
