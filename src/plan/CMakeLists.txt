file(GLOB sources CONFIGURE_DEPENDS *.cpp)
manychain_component(plan SOURCES ${sources})
