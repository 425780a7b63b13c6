#[=======================================================================[.rst:
Layers
------

Register the layers with CTest, in order, after the compiler under test is built.
``layers cmake`` prints the folder to add to ``CMAKE_MODULE_PATH``.

.. code-block:: cmake

  layers_add_tests(<name>
    [KIND <kind> TARGET <executable target>] | [COMPILER <compiler>]
    [DEPENDS <target>...] [PATHS <path>...] [CONFIG <layers.toml>]
    [UP_TO <layer>] [OPTIONS <option>...])

This adds the tests ``<name>.build``, ``<name>.parser``, ``<name>.ast`` and so on, and the target
``check-<name>``. Each test needs the one before it, so CTest runs none above a failure.
#]=======================================================================]

include_guard(GLOBAL)
cmake_policy(VERSION 3.19...3.31)

find_program(LAYERS_EXECUTABLE layers REQUIRED DOC "The layers command")

function(layers_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "KIND;TARGET;COMPILER;CONFIG;UP_TO" "DEPENDS;PATHS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR
      "layers_add_tests: can't read ${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}")
  endif()

  set(run "${LAYERS_EXECUTABLE}" run ${arg_PATHS} ${arg_OPTIONS})
  if(DEFINED arg_KIND)
    if(NOT DEFINED arg_TARGET OR DEFINED arg_COMPILER)
      message(FATAL_ERROR "layers_add_tests: KIND goes with TARGET, and not with COMPILER")
    endif()
    list(APPEND run --compiler "${arg_KIND}:$<TARGET_FILE:${arg_TARGET}>")
  elseif(DEFINED arg_COMPILER)
    list(APPEND run --compiler "${arg_COMPILER}")
  elseif(DEFINED arg_TARGET)
    message(FATAL_ERROR "layers_add_tests: TARGET needs a KIND, such as rex or clang")
  endif()
  if(DEFINED arg_CONFIG)
    list(APPEND run --config "${arg_CONFIG}")
  endif()

  set(layers parser ast semantic lowering cpu gpu)
  if(NOT DEFINED arg_UP_TO)
    set(arg_UP_TO cpu)
  endif()
  list(FIND layers "${arg_UP_TO}" last)
  if(last EQUAL -1)
    list(JOIN layers ", " known)
    message(FATAL_ERROR "layers_add_tests: unknown layer '${arg_UP_TO}'; choose from ${known}")
  endif()

  # CTest builds nothing by itself, and would test yesterday's compiler.
  set(targets ${arg_TARGET} ${arg_DEPENDS})
  set(previous "")
  if(targets)
    set(previous "${name}.build")
    add_test(NAME "${previous}" COMMAND
      "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --config "$<CONFIG>" --target ${targets})
    set_tests_properties("${previous}" PROPERTIES
      FIXTURES_SETUP "${previous}" LABELS "layers;${name}" RUN_SERIAL TRUE TIMEOUT 0)
  endif()

  foreach(index RANGE ${last})
    list(GET layers ${index} layer)
    set(test "${name}.${layer}")
    add_test(NAME "${test}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND
      ${run} --up-to "${arg_UP_TO}" --step "${layer}"
      --junit "${CMAKE_CURRENT_BINARY_DIR}/${test}.xml")
    set_tests_properties("${test}" PROPERTIES
      FIXTURES_SETUP "${test}" FIXTURES_REQUIRED "${previous}" LABELS "layers;${name}"
      SKIP_REGULAR_EXPRESSION "(^|\n)${layer} +(not-applicable|unchecked) " RUN_SERIAL TRUE TIMEOUT 0)
    set(previous "${test}")
  endforeach()

  add_custom_target("check-${name}" COMMAND ${run} --up-to "${arg_UP_TO}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)
  if(targets)
    add_dependencies("check-${name}" ${targets})
  endif()
endfunction()
