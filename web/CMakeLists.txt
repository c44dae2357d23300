# The portal's page. It is not part of `all`, since it needs Node and fetches its libraries.

add_custom_command(
  OUTPUT ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json
  COMMAND npm ci --no-audit --no-fund --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(web
  COMMAND npm run --silent build -- ${PROJECT_BINARY_DIR}/bin/web
  DEPENDS node_modules/.package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
