package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// checker says what migrate, with its flags, and then run would do.
type checker struct {
	sys   *system
	con   console
	flags *migrateCmd

	// steps are those that have been shown. A store's dimensions share some tables.
	steps []string
	// refusals are those that have been shown.
	refusals []string
	// takeovers counts those that only say that a group is still another program's.
	takeovers int
}

func (c *migrateCmd) check(ctx context.Context, sys *system, streams []stream, differences []definition.Difference) error {
	k := &checker{sys: sys, con: sys.con, flags: c}
	if len(differences) > 0 && !c.Reconfigure {
		k.con.say("migrate would do none of the following, since the definition differs.")
	}
	for _, store := range sys.stores {
		for _, m := range store.Migrations {
			k.migration(ctx, store, m)
		}
	}
	for _, st := range streams {
		if err := k.stream(ctx, st); err != nil {
			return fmt.Errorf("%s: %w", st.Name(), err)
		}
	}
	if err := sys.requireListedStores(); err != nil {
		k.con.say("A store is not checked, and run would not start with all streams:")
		k.refuse(err)
	}
	return k.verdict()
}

func (k *checker) migration(ctx context.Context, store *part.Store, m part.Migration) {
	steps, err := m.Pending(ctx, k.flags.Adopt)
	steps = slices.DeleteFunc(steps, func(step string) bool { return slices.Contains(k.steps, step) })
	k.steps = append(k.steps, steps...)
	switch {
	case err != nil:
		k.con.say("%s: %s cannot be migrated", store, m.Subject())
		k.refuse(err)
	case len(steps) == 0:
		k.con.say("%s: %s is up to date", store, m.Subject())
	default:
		k.con.say("%s: for %s, migrate would", store, m.Subject())
	}
	for _, step := range steps {
		k.con.say("  %s", step)
	}
	if m.RunsHostCode {
		k.con.say("%s: migrate would run the program's own migration, which cannot be checked", store)
	}
}

func (k *checker) stream(ctx context.Context, st stream) error {
	preflight, err := withProgress(k.con, "reading", func(p app.Progress) (app.Preflight, error) { return st.Preflight(ctx, p) })
	if err != nil {
		return err
	}
	k.con.say("%s: consumer group %q", st.Name(), st.Group())
	if !preflight.Recorded {
		k.con.say("  no definition is recorded yet; run would record this shell's")
	}
	if k.flags.Adopt {
		k.con.say("  migrate would adopt the group")
	}
	for _, refusal := range preflight.Refusals {
		if err := k.weigh(ctx, refusal); err != nil {
			return err
		}
	}
	if names := preflight.Names; names.Projects > 0 {
		k.con.say("  %d of %s would get another name", names.Renamed, counted(names.Projects, "project"))
		k.example(ctx, names.Example)
	}
	return nil
}

// weigh shows what run would wait for, as a refusal unless the flags cure it.
func (k *checker) weigh(ctx context.Context, refusal error) error {
	if mismatch, ok := errors.AsType[*definition.Mismatch](refusal); ok && k.flags.Reconfigure {
		k.con.say("  migrate would record this shell's definition:")
		for _, difference := range mismatch.Differences {
			k.con.say("    %s", difference)
		}
		return nil
	}
	if group, ok := errors.AsType[*definition.GroupRefusal](refusal); ok {
		return k.weighGroup(ctx, group)
	}
	k.refuse(refusal)
	return nil
}

func (k *checker) weighGroup(ctx context.Context, refusal *definition.GroupRefusal) error {
	ofOtherCopy := errors.Is(refusal, definition.ErrOtherCopy)
	switch {
	case !k.flags.Adopt && ofOtherCopy:
		k.refuse(refusal)
	case !k.flags.Adopt:
		k.refuse(refusal)
		k.takeovers++
	case errors.Is(refusal, definition.ErrForeignMember):
		k.con.say("  expected: another program is still consuming in the group; run would wait until you stop it")
	case errors.Is(refusal, definition.ErrForeignOffsets):
		k.con.say("  expected: another program has committed in the group; run would move its offsets")
	default:
		// Adoption overrides another copy's offsets, but never its members.
		members, err := k.sys.broker.Members(ctx, refusal.Group)
		if err != nil {
			return err
		}
		if len(members) > 0 {
			k.refuse(refusal)
		} else {
			k.con.say("  warning: the copy in %q has committed in the group, and could not use it beside this one", refusal.Place)
		}
	}
	return nil
}

// example shows a project's event as it would be on the topic.
func (k *checker) example(ctx context.Context, id project.ID) {
	m, err := k.sys.plan.Outbox.Example(ctx, id)
	if errors.Is(err, part.ErrHostPayload) {
		k.con.say("  no outgoing event is shown, since %v", err)
		return
	}
	if err != nil {
		k.refuse(fmt.Errorf("make the event of project %s: %w", id, err))
		return
	}
	k.con.say("  an outgoing event on %s, with the project as it is now and made-up metadata:", m.Topic)
	k.con.say("    key: %s", m.Key)
	for _, header := range m.Headers {
		k.con.say("    header %s: %s", header.Name, header.Value)
	}
	k.con.say("    value: %s", m.Value)
}

// refuse shows each refusal once, since a migration and its stream may meet the same.
func (k *checker) refuse(err error) {
	text := oneLine(k.con.explain(err))
	if !slices.Contains(k.refusals, text) {
		k.refusals = append(k.refusals, text)
		k.con.say("  REFUSED: %s", text)
	}
}

func (k *checker) verdict() error {
	switch len(k.refusals) {
	case 0:
		k.con.say("Nothing would be refused. This was a check: nothing changed.")
		return nil
	case k.takeovers:
		k.con.say("Only another program's hold on a group is in the way. If this copy replaces that program, "+
			"check with `%s migrate --check --adopt`. Nothing changed.", k.con.program)
	default:
		k.con.say("Mend what is marked REFUSED, and check again. Nothing changed.")
	}
	return errFound
}
