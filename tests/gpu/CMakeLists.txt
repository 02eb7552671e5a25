find_package(JPEG REQUIRED)
lapse_add_test(gpu_queues SOURCES queues_test.c LIBRARIES lapse_scenario lapse_static)
lapse_add_test(gpu_images SOURCES images_test.c LIBRARIES lapse_scenario lapse_static JPEG::JPEG)
