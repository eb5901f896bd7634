# Defines Crampon::crampon, for C and C++. The paths are relative, so the installation may be moved.
get_filename_component(_crampon_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET Crampon::crampon)
  add_library(Crampon::crampon SHARED IMPORTED)
  set_target_properties(Crampon::crampon PROPERTIES
    IMPORTED_LOCATION "${_crampon_prefix}/lib/libcrampon.so.@VERSION@"
    IMPORTED_SONAME libcrampon.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${_crampon_prefix}/include")
  get_property(_crampon_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CXX IN_LIST _crampon_languages)
    set_target_properties(Crampon::crampon PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()
endif()
unset(_crampon_prefix)
unset(_crampon_languages)
