// Plays a native worker in the style of Prestissimo. It gets serialized splits from a coordinator, reads them through
// the engine's own file class, and hands batches to the operator above.
//
//   coordinator TABLE | worker

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <crampon_bridge.hpp>
#include <iostream>

// The engine's file. Its exceptions come back to the engine as the cause of Crampon's.
class ReadFile final : public crampon::File {
 public:
  explicit ReadFile(const std::string &path) : descriptor_(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC))) {}
  ReadFile(const ReadFile &) = delete;
  ReadFile &operator=(const ReadFile &) = delete;
  ~ReadFile() override { ::close(descriptor_); }

  std::uint64_t length() override {
    struct stat status{};
    checked(::fstat(descriptor_, &status));
    return status.st_size;
  }

  std::size_t read(std::uint64_t offset, std::byte *buffer, std::size_t length) override {
    return checked(::pread(descriptor_, buffer, length, static_cast<off_t>(offset)));
  }

 private:
  template <typename Result>
  static Result checked(Result result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
  }

  int descriptor_;
};

class FileSystem final : public crampon::Storage {
 public:
  std::unique_ptr<crampon::File> open(std::string_view path, std::optional<std::uint64_t>) override {
    return std::make_unique<ReadFile>(std::string(path));
  }
};

// One for each driver. The splits of all of them share the context's memory budget and parsed deletes.
class DataSource {
 public:
  DataSource(const crampon::bridge::Context &context, const std::string &serialized_scan)
      : scan_(context, {serialized_scan}, std::make_shared<FileSystem>()) {}

  // An error with the status `unsupported` comes from here, when the engine can still fall back to its own reader.
  void add_split(const std::string &serialized_split) { reader_ = scan_.open({serialized_split}); }

  // False once the split is done. Velox would pass `get()` of this and of the scan's schema to importFromArrowAsOwner.
  crampon::Batch next() { return reader_->next(); }

 private:
  crampon::bridge::Scan scan_;
  std::optional<crampon::bridge::Reader> reader_;
};

int main() {
  try {
    crampon::bridge::Context context(crampon::ContextOptions().memory_limit(1 << 30));
    std::string line;
    std::getline(std::cin, line);
    DataSource source(context, line);
    std::int64_t rows = 0;
    while (std::getline(std::cin, line)) {
      source.add_split(line);
      while (crampon::Batch batch = source.next()) rows += batch.rows();
    }
    std::cout << rows << " rows remain, and " << context.metric("rows-deleted") << " are deleted\n";
  } catch (const crampon::Error &error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
