# Readers and writers are tested through the program, which is how they are used.
tickset_pytest(io ${CMAKE_CURRENT_SOURCE_DIR})
