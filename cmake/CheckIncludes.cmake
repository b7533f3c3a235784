# cmake -DFILES=<list> -P CheckIncludes.cmake fails if a file includes a path that could leave its
# layer.
foreach(file ${FILES})
  file(STRINGS ${file} lines REGEX "^[ \t]*#[ \t]*include[ \t]*[\"<](/|([^\">]*/)?\\.\\./)")
  foreach(line ${lines})
    message(SEND_ERROR "${file} has\n  ${line}\nwhich goes around the layers. Name the header by "
                       "its layer, as in \"support/digest.hpp\"; see cmake/Layers.cmake.")
  endforeach()
endforeach()
