file(GLOB sources CONFIGURE_DEPENDS *.cpp)
manychain_component(verdict SOURCES ${sources})
