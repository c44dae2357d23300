# Every program goes in libexec/berth, and only Berth's own names are linked from bin. So a Slurm that
# is already installed keeps its sbatch, and each user chooses Berth's with `berth env`.

install(TARGETS berth berthd berth-shepherd berth-pmix berth-portal berth-api berth-sim pam_berth DESTINATION libexec/berth)
install(PROGRAMS ../src/apps/berth-app DESTINATION libexec/berth)
install(DIRECTORY ${PROJECT_BINARY_DIR}/bin/web DESTINATION libexec/berth OPTIONAL)

function(install_link name target destination)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${destination})
endfunction()

foreach(command ${BERTH_COMMANDS})
  install_link(${command} berth libexec/berth)
endforeach()
install_link(berth ../libexec/berth/berth bin)
install_link(berthd ../libexec/berth/berthd bin)

# Likewise, only berth's own pages and completion go where man and bash look by themselves.
string(JOIN " " completed berth ${BERTH_COMMANDS})
configure_file(completion.bash ${BERTH_SHARED}/completion.bash @ONLY)
set(completed berth)
configure_file(completion.bash completions/berth @ONLY)
install(DIRECTORY ${BERTH_SHARED} DESTINATION share)
install(DIRECTORY ${BERTH_SHARED}/man DESTINATION share FILES_MATCHING PATTERN "berth*.1")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completions/berth DESTINATION share/bash-completion/completions)

install(FILES berth-agent.service berth-controller.service berth-portal.service DESTINATION lib/systemd/system)

install(FILES ../README.md ../LICENSE DESTINATION share/doc/berth)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/berth USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME berth)
set(CPACK_PACKAGE_CONTACT "The Berth developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "rsync (>= 3.2.3), openssh-client")
include(CPack)
