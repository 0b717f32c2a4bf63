add_subdirectory(support)
add_subdirectory(micro)
add_subdirectory(study)
