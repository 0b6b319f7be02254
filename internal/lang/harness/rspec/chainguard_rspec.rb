# frozen_string_literal: true

require 'chainguard_lines'

# Loaded by RSpec. It keeps the run going past failures, and writes each example's result.
module ChainguardRSpec
  ONLY = File.read(File.join(__dir__, 'only.txt'), encoding: 'UTF-8').split("\n")

  module Configuration
    def fail_fast
      nil
    end

    def files_to_run
      ONLY.empty? ? super : super.select { |file| ONLY.include?(File.expand_path(file)) }
    end

    # After one spec file has failed to load, RSpec would run none of the others.
    def load_spec_files
      stopping = RSpec.world.wants_to_quit
      super
      RSpec.world.wants_to_quit = stopping
    end
  end

  module Reporter
    def notify_non_example_exception(exception, context)
      ChainguardRSpec.note(exception, context)
      super
    end

    def finish
      ChainguardRSpec.finish
      super
    end
  end

  @broken = []

  class << self
    # @param exception [Exception]
    # @param context [String]
    # @return [void]
    def note(exception, context)
      file = context[/while loading (.+?)\.?\z/, 1] || context[/\AWhile loading (.+) a /, 1]
      @broken << { file: File.expand_path(file), message: exception.message } if file
      # A failing hook, or a helper that did not load, may have kept any example from running.
      @stopped ||= file.nil? || !File.file?(file)
    end

    # @return [void]
    def finish
      examples = RSpec.world.all_examples.map { |example| describe(example) }
      # $! is set if an example called exit.
      stopped = @stopped || RSpec.world.wants_to_quit || $! ? true : false
      ChainguardLines.write('results', json({ examples: examples, broken: @broken, stopped: stopped }))
    end

    private

    # @param example [RSpec::Core::Example]
    # @return [Hash]
    def describe(example)
      result = example.execution_result
      message = result.exception.message if result.status == :failed
      { file: File.expand_path(example.metadata[:rerun_file_path]), name: name_of(example), status: result.status, message: message }
    end

    # An example without a description gets one that depends on its result and its line's number, so it is named by its source.
    # @param example [RSpec::Core::Example]
    # @return [String]
    def name_of(example)
      metadata = example.metadata
      return example.full_description unless metadata[:description_args].join.empty?

      @sources ||= Hash.new { |all, file| all[file] = File.file?(file) ? File.readlines(file, encoding: 'UTF-8') : [] }
      first, second = @sources[metadata[:absolute_file_path]][metadata[:line_number] - 1, 2].to_a.map { |line| line.scrub.strip }
      source = first&.end_with?(' do') ? second : first
      "#{example.example_group.metadata[:full_description]} #{source}"
    end

    # The json gem is not used, because projects replace and patch it.
    # @param value [Object]
    # @return [String]
    def json(value)
      case value
      when Hash then "{#{value.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      when true, false then value.to_s
      else "\"#{value.to_s.b.gsub(/["\\\x00-\x1f]/n) { |byte| format('\u%04x', byte.ord) }}\""
      end
    end
  end

  ChainguardLines.runs_specs = true
  ChainguardLines.write('results', '') # it stays empty if the process dies
  # Specs that start RSpec themselves must not add to this run.
  ENV['SPEC_OPTS'] &&= ENV['SPEC_OPTS'].sub('--require chainguard_rspec', '')
  RSpec::Core::Configuration.prepend(Configuration)
  RSpec::Core::Reporter.prepend(Reporter)
end
