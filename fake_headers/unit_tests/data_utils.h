// For a test whose repository keeps this header where only its build looks. data_files.cpp has the definitions.
#pragma once
bool ReadFile(const std::string& path, size_t& size, void* buffer, size_t room);
bool WriteFile(const std::string& path, const void* buffer, size_t size);

#define INFO_LOG(format, ...) printf("[INFO] " format "\n", ##__VA_ARGS__)
#define WARN_LOG(format, ...) printf("[WARN] " format "\n", ##__VA_ARGS__)
#define ERROR_LOG(format, ...) printf("[ERROR] " format "\n", ##__VA_ARGS__)
