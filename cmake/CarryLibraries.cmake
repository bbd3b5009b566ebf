# CPack runs this on the staged files.
execute_process(
  COMMAND python ${CMAKE_CURRENT_LIST_DIR}/carry_libraries.py
          ${CPACK_TEMPORARY_DIRECTORY}/lib/tickset ${CPACK_TEMPORARY_DIRECTORY}/bin/tickset
  COMMAND_ERROR_IS_FATAL ANY)
