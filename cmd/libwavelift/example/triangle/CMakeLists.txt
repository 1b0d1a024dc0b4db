cmake_minimum_required(VERSION 3.20)
project(triangle CXX)

find_package(wavelift CONFIG REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(triangle triangle.cpp)
target_compile_features(triangle PRIVATE cxx_std_20)
target_link_libraries(triangle PRIVATE wavelift::wavelift Vulkan::Vulkan)
if(WIN32)
    wavelift_copy_runtime(triangle)
endif()
