//! The public Rust paths of release 0.1.0. Programs were written against them, so this file must go on compiling.
//! Add the paths of each new release, and remove none.

#![allow(deprecated, unused_imports)]

/// Imports the items of a module, and names each type's functions and constants. A generic function cannot
/// be named without calling it, so those are left out.
macro_rules! released {
    ($($module:ident)::+ { $($item:ident $(($($member:ident)+))?)+ }) => {
        const _: () = {
            use $($module)::+::{$($item),+};
            $($($(let _ = $item::$member;)+)?)+
        };
    };
}

released! {
    trainlint_analysis {
        TextRange TextSize
    }
}

released! {
    trainlint_analysis::config {
        Config(all_problems base_leading_to chain definition_at generation key_at path type_name_at)
        Dict(entries entry get is_exact is_open lookup same_as)
        Entry(history)
        Key(as_str)
        KeyPath(follow is_empty parse)
        Limit(amount)
        Loader(load load_with new with_process_environment)
        Setting(distant_origin location overridden)
        Value(as_dict as_int as_items as_str entry get is_none is_unknown lookup new parts same_as truth
            type_name uses)
        Variables(iter)
        Assignment BASE_KEY Base DELETE_KEY Data DeadEnd Definition Generation KeyAt Lookup Mode ObjectKind
        Override Problem ProblemKind SCOPE_KEY Variable assignment_text is_config is_data_file is_identifier
        is_loadable may_be_config python_text
    }
}

released! {
    trainlint_analysis::python::semantic {
        Argument(given)
        Call(arg_values args as_backward as_loader callee copies_from_gpu entries is_library is_method_call
            is_unseen iterated keyword library_name losses makes_weights method_on moves_to_gpu name operation
            operations positional receiver results runs_model stepped_optimizer through_layer written_keyword)
        Class(ancestry bases is_incomplete is_lightning_module library_bases method methods module_framework
            name own_method stores_to)
        Expr(activation always_tracks_gradients ancestors as_attribute as_backward as_call as_items as_name
            as_subscript assigned_to assigned_value at before call_stack calls_near children class_count
            constant constants contradicts cuda_autocast dependencies dtype entry excludes feeds_backward
            fixed_truth fixed_value function grad_mode gradient guards imported_name in_each_context
            initial_values int is is_grad_scaler is_in_autocast_block is_in_reach_of is_infinite is_iterated
            is_local is_loss_of is_loss_value is_made_in is_same_test is_sequence is_tested items kind label
            later_uses layers library_name loaders location may_be may_be_called_without_gradients may_be_cuda
            operation origins out_of_context parent run_of seen_from self_class stmt string target_history
            text unscaled update value values walk within)
        File(backwards calls calls_named classes data_fills exprs functions import_stmts imports loaders
            losses objectives path start_method stmts stores_to tests_labels_for top_level training_loops tree
            turns_gradients_off void_label_supplier)
        Function(bound_to call callers class computes_loss decorators effects_between_steps has_decorator
            implicit_params is is_generator loses_gradient name namesakes_elsewhere only_reports opened params
            returns stmts unread_param)
        LibraryName(framework has_void_labels is is_host_math is_in is_lightning leaf package)
        Origin(as_call as_expr as_library instance_of is_module is_none)
        Origins(given only present)
        Program(file new)
        Stmt(ancestors as_assignment as_class as_function at binds block blocks calls conditions contains
            effects excludes expr exprs function header imported_libraries is_followed_by_exit is_loop
            is_skipped kind location loops may_leave_before parent tests walk)
        Update(added)
        Value(is_truthy)
        Constant
    }
}

released! {
    trainlint_analysis::python::syntax {
        Layout(comments joined_line of)
        Tree(errors expr_at location text)
        Alias Arg ArgKind BinaryOp Block Class CompareOp Comprehension ComprehensionKind Expr ExprId ExprKind
        FStringPart Function Generator Handler Identifier Param ParamKind Stmt StmtId StmtKind UnaryOp
        WithItem parse
    }
}

released! {
    trainlint_analysis::python::training {
        Cut(is_followed_by is_of_tensor)
        Gradient(fatal_cut is_live is_surely_live may_be_live)
        Link(image_mode is_comparison is_made_by operation source)
        Loader(collator datasets item_getters option start_method started_workers)
        Loss(input is_criterion option reduction target)
        LossKind(takes_class_ids)
        Objective(cuts)
        Operation(dtype is_layer package)
        Activation Backward CutKind Dtype Fill Form Framework GradMode OpKind TargetHistory is_void
        torch_equivalent
    }
}

released! {
    trainlint_analysis::python::training::names {
        has_word is_batch_source is_data is_frozen_model is_hyperparameter is_ignored_label is_label is_loss
        is_model is_optimizer is_part_for_loss is_prediction is_reporting is_segmentation
    }
}

released! {
    trainlint_analysis::source {
        Location(end new path start text)
        Source(decode empty fit is_notebook lines offset_at_utf16 part_at parts path position rewrite text
            utf16_position written_text)
        MAX_TEXT_BYTES Position Replacement Unreadable Unwritable floor_boundary notebook_from_cells
    }
}

released! {
    trainlint_analysis::workspace {
        Inputs(affected_by)
        Overlay(over remove)
        Reader(into_inputs is_file kind list project_root project_sources read source tree)
        Workspace(after files new reader)
        Change Disk ENVIRONMENT_MARKERS EntryKind Files MAX_FILE_BYTES SETTINGS_FILE STACK_BYTES
        is_skipped_folder normalize
    }
}

released! {
    trainlint_rules {
        Edit(delete fitted)
        Finding(crashes preferred_fix safe_fix with_severity)
        Lang(from_locale)
        Rule(page reference remedy runs_on_files runs_on_masks summary why)
        Severity(name)
        Fix Related all_rules check_file rule_named type_definition unreadable
    }
}

released! {
    trainlint_rules::crashes {
        Blame(describe is_trusted)
        Crash(page summary title)
        Diagnosis(hover)
        Evidence(label)
        Explanation(exception_heading page)
        Frame(parts_upwards)
        Heading(text)
        Lead(log_line)
        Log(explain from_text has_crash with_shell)
        Shell(name)
        Exception Link NextStep Project RankedCause all_crashes crash_named crashes_of
    }
}

released! {
    trainlint_rules::crashes::markdown {
        code file_link ticks_around
    }
}

released! {
    trainlint_rules::fix {
        Fixed FixedFile Refusal apply fix_all
    }
}

released! {
    trainlint_rules::masks {
        Fault(FIRST_FILES message)
        Plan(for_config for_paths scan)
        Prose(get)
        Report(findings)
        Amount Culprit Label MAX_CLASSES NoMasks Options Row dataset_locations
    }
}

released! {
    trainlint_rules::settings {
        Overrides(excludes_entry forces_out settings_for)
        Selector(rules)
        Settings(admit excludes_entry is_enabled is_enabled_in is_excluded severity_of)
        SettingsError(place)
        Pattern WorkerLimits for_file rule_names schema
    }
}

released! {
    trainlint_rules::spelling {
        nearest
    }
}

released! {
    trainlint_rules::suppress {
        can_be_ignored ignore_on_line with_ignores_as_fixes
    }
}

released! {
    trainlint_rules::wording {
        agree counted grouped listed shortened
    }
}
