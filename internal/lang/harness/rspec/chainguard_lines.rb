# frozen_string_literal: true

# Loaded first by every Ruby process of a run. It records the files that were loaded and the lines that ran.
# It requires no gem, since Bundler has yet to choose their versions.
module ChainguardLines
  WANTED = File.read(File.join(__dir__, 'cover.txt'), encoding: 'UTF-8').tr('\\', '/').split("\n")

  # Ruby has one measurement at a time. Ours gives way to the project's, such as SimpleCov's, and reads that one instead.
  module Sharing
    def running?
      !ChainguardLines.measuring && super
    end

    def start(*)
      ChainguardLines.give_way
      super
    end

    def setup(*)
      ChainguardLines.give_way
      super
    end

    def result(*)
      ChainguardLines.save
      super
    end
    ruby2_keywords :start, :setup, :result if respond_to?(:ruby2_keywords, true)
  end

  @counts = {}
  @lost = []

  class << self
    # measuring is true while the measurement is ours, and runs_specs in RSpec's own process.
    attr_accessor :measuring, :runs_specs

    # @return [void]
    def give_way
      return unless measuring

      self.measuring = false
      # A file is measured only by the measurement under which it was loaded.
      @lost = Coverage.result.keys.map { |file| real(file) }
    end

    # @return [void]
    def save
      Coverage.peek_result.each do |file, counts|
        counts = counts[:lines] if counts.is_a?(Hash)
        (@counts[real(file)] ||= []) << counts if counts && WANTED.include?(real(file))
      end
    rescue RuntimeError
      nil # the project has ended its measurement
    end

    # @return [void]
    def finish
      loaded = $LOADED_FEATURES.map { |file| real(file) }
      write('loaded', loaded.join("\n"))
      return if WANTED.empty?

      save
      (WANTED - loaded - @counts.keys).each { |file| add_unloaded(file) } if runs_specs
      write('lcov', (@counts.keys - @lost).map { |file| lcov(file) }.join)
    end

    # @param extension [String]
    # @param text [String]
    # @return [void]
    def write(extension, text)
      File.binwrite(File.join(__dir__, "#{Process.pid}.#{extension}"), text)
    end

    private

    # @param file [String]
    # @return [String]
    def real(file)
      File.exist?(file) ? File.realpath(file) : file
    end

    # @param file [String]
    # @return [void]
    def add_unloaded(file)
      @counts[file] = [Coverage.line_stub(file)] if file.end_with?('.rb')
    rescue SyntaxError, StandardError
      nil # it stays unmeasured
    end

    # @param file [String]
    # @return [String]
    def lcov(file)
      records = @counts[file].flat_map { |counts| counts.each_with_index.map { |count, i| "DA:#{i + 1},#{count}\n" if count } }
      "SF:#{file}\n#{records.join}"
    end
  end

  unless WANTED.empty?
    require 'coverage'
    Coverage.start(lines: true)
    self.measuring = true
    Coverage.singleton_class.prepend(Sharing)
  end
  at_exit { finish }
end
