file(GLOB sources CONFIGURE_DEPENDS *.cpp)
manychain_component(tuners SOURCES ${sources})
