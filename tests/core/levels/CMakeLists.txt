aleph_add_test(rate_rule_test OPTIMIZE
  SOURCES key_sample_test.cc rate_rule_test.cc
  LIBRARIES aleph_core)
