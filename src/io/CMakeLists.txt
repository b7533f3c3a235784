option(MANYCHAIN_NETCDF "Read and write NetCDF if netCDF-C is found" ON)

find_path(MANYCHAIN_FAST_FLOAT_DIR fast_float/fast_float.h REQUIRED)
find_path(MANYCHAIN_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

manychain_component(io
  SOURCES text.cpp csv_records.cpp csv_layout.cpp csv_table.cpp json_arrays.cpp
          data_store.cpp data.cpp data_sets.cpp draws_csv.cpp draws_files.cpp draws_weights.cpp
          starts_file.cpp summary.cpp
  LINK ${CMAKE_DL_LIBS})
target_include_directories(manychain_io SYSTEM PRIVATE
  ${MANYCHAIN_FAST_FLOAT_DIR} ${MANYCHAIN_RAPIDJSON_DIR})

# netCDF-C is opened on first use, not linked: it loads some forty other libraries.
find_path(MANYCHAIN_NETCDF_DIR netcdf.h)
find_library(MANYCHAIN_NETCDF_LIBRARY netcdf)
if(MANYCHAIN_NETCDF AND MANYCHAIN_NETCDF_DIR AND MANYCHAIN_NETCDF_LIBRARY)
  file(REAL_PATH ${MANYCHAIN_NETCDF_LIBRARY} netcdf_library)
  target_sources(manychain_io PRIVATE netcdf_file.cpp netcdf_read.cpp netcdf_write.cpp)
  target_include_directories(manychain_io SYSTEM PRIVATE ${MANYCHAIN_NETCDF_DIR})
  target_compile_definitions(manychain_io
    PUBLIC MANYCHAIN_HAS_NETCDF
    PRIVATE MANYCHAIN_NETCDF_LIBRARY="${netcdf_library}")
else()
  target_sources(manychain_io PRIVATE netcdf_absent.cpp)
endif()
