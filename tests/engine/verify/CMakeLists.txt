tickset_test(verify SOURCES verify_test.cc LIBRARIES tickset::verify)
